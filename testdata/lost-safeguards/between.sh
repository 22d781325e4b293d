jq '(.resources[] | select(.name == "tainted") | .instances[].status) = "tainted"' terraform.tfstate >tainted.tfstate
mv tainted.tfstate terraform.tfstate
