errsift_library(
  tenant
  SOURCES producers.cc settings.cc tenant.cc tenants.cc workbench.cc
  DEPS errsift_journal errsift_layout errsift_redact errsift_table)
