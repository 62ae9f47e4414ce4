#!/bin/sh
# Uploads a folder with curl. It sends no token, so the server now refuses it.
set -eu

for file in "$1"/*; do
  curl --fail --upload-file "$file" "$PARCEL_URL/"
done
