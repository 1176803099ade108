errsift_library(
  redact HOT
  SOURCES card_numbers.cc decoded_text.cc redactor.cc secret_rules.cc value_extent.cc
  DEPS errsift_rewrite)
errsift_embed(errsift_redact RedactionRulesYaml config/redaction-rules.yaml)
