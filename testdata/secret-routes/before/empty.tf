# Only network.tf was applied before.
