#!/bin/sh
# Stands in for sandbox-exec in a test: it runs the program, and ignores the profile.
while [ "$1" != -- ]; do shift; done
shift
exec "$@"
