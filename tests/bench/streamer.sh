# An ACP agent that answers a prompt with `$1` pieces of text every `$2` seconds, until it is ended.
answer() { printf '{"jsonrpc":"2.0","id":%s,"result":%s}\n' "$(expr "$line" : '.*"id":\("[^"]*"\|[0-9]*\)')" "$1"; }
piece='{"jsonrpc":"2.0","method":"session/update","params":{"sessionId":"s","update":{"sessionUpdate":"agent_message_chunk","content":{"type":"text","text":"Some words, about as many as a model sends at a time. "}}}}'
batch=$(yes "$piece" | head -n "$1")
while read -r line; do
  case $line in
    *'"initialize"'*) answer '{"protocolVersion":1}' ;;
    *'"session/new"'*) answer '{"sessionId":"s"}' ;;
    *'"session/prompt"'*) while printf '%s\n' "$batch"; do sleep "$2"; done ;;
  esac
done
