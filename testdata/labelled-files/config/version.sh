#!/bin/sh
printf '{"version": "%s"}' "$(cat VERSION)"
