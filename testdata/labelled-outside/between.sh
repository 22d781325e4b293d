#!/usr/bin/env bash
# Leaves the state of an older commit, with an older result of the data source.
set -euo pipefail
sed -i 's/merged/older/; s/behind/by hand/' main.tf outputs.tf
echo '{"name": "first"}' >release.json
terraform apply -auto-approve -var=stage=live >/dev/null
