#!/bin/sh
# certbot's deploy hook. Its own files are for root only, so this gives the service a copy.
set -eu

folder=/etc/sidestep/tls
file=$folder/$(basename "${RENEWED_LINEAGE:?certbot sets this}").pem

umask 077
install -d -m 750 -g sidestep "$folder"
# One file, moved into place, so that no reload can see a new key beside an old certificate.
cat "$RENEWED_LINEAGE/fullchain.pem" "$RENEWED_LINEAGE/privkey.pem" >"$file.new"
chgrp sidestep "$file.new"
chmod 640 "$file.new"
mv "$file.new" "$file"

systemctl try-reload-or-restart sidestep.service
