terraform {
  required_providers {
    postgresql = { source = "hashicorp/postgresql" }
  }
}

# Each parent is replaced, and each child has one of the remedies. The last has none.

resource "vault_mount" "flag" {
  path = "flag"
  type = "kv"
}

resource "vault_kv_secret" "replaced_by_flag" {
  path      = "${vault_mount.flag.path}/smtp"
  data_json = jsonencode({ host = "mail" })
}

resource "kubernetes_namespace_v1" "shop" {
  metadata {
    name = "shop"
  }
}

resource "kubernetes_config_map_v1" "refers_to_id" {
  metadata {
    name      = "settings"
    namespace = kubernetes_namespace_v1.shop.id
  }
}

resource "postgresql_database" "shop" {
  name = "shop"
}

resource "postgresql_schema" "triggered" {
  name     = "sales"
  database = "shop"
  lifecycle {
    replace_triggered_by = [postgresql_database.shop]
  }
}

resource "postgresql_schema" "without_remedy" {
  name     = "audit"
  database = postgresql_database.shop.name
}

resource "vault_policy" "kept" {
  name   = "support"
  policy = "path \"sys/health\" { capabilities = [\"read\"] }"
}
