/** A shell script that answers like Claude Code's adapter 0.49, as far as the handshake. */
export const OLD_ADAPTER = `read -r line; id=\${line#*'"id":'}; id=\${id%%[,\\}]*}
echo '{"jsonrpc":"2.0","id":'$id',"result":{"protocolVersion":1,"agentInfo":{"name":"@agentclientprotocol/claude-agent-acp","version":"0.49.0"}}}'
read -r line`;
