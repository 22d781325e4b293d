. ./helper.sh; echo "{\"version\": \"$version\"}"
