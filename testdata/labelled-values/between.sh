#!/usr/bin/env bash
set -euo pipefail
terraform state rm 'terraform_data.imported["kept"]' >/dev/null
