provider "google" {
  project = "example"
}

data "google_iam_policy" "empty" {}

data "google_iam_policy" "bindings" {
  binding {
    role    = "roles/viewer"
    members = ["user:b@example.com", "user:a@example.com"]
  }
  binding {
    role    = "roles/viewer"
    members = ["user:a@example.com", "group:c@example.com"]
  }
  binding {
    role    = "roles/viewer"
    members = ["allUsers"]
    condition {
      title      = "soon"
      expression = "request.time < timestamp(\"2030-01-01T00:00:00Z\") && true"
    }
  }
  binding {
    role    = "roles/editor"
    members = []
  }
  audit_config {
    service = "allServices"
    audit_log_configs {
      log_type         = "DATA_READ"
      exempted_members = ["user:a@example.com"]
    }
  }
}

data "google_iam_policy" "audits" {
  audit_config {
    service = "allServices"
    audit_log_configs {
      log_type = "DATA_READ"
    }
    audit_log_configs {
      log_type         = "DATA_WRITE"
      exempted_members = ["user:a@example.com", "user:b@example.com"]
    }
  }
}
