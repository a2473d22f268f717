#!/bin/sh
# A volume hides whatever the image has in its place, so the baked index is kept apart and copied in.
set -eu

index="$FIXBOOK_HOME/index"
if [ ! -e "$index/cases" ] && mkdir -p "$index" && copy=$(mktemp -d "$index/.baked-XXXXXX"); then
    # Renamed into place, since a second container may be starting on the same volume. Its copy is as good.
    { cp -R /opt/fixbook/baked/index/cases "$copy" && mv -T "$copy/cases" "$index/cases"; } 2>/dev/null || true
    rm -rf "$copy"
fi

exec fixbook "$@"
