errsift_protos(notification_proto PROTOS errsift/alerts/v1/notification.proto)

# For errsiftd alone: loading libcurl would slow every start of the CLI.
errsift_library(
  alerts
  SOURCES alert_config.cc
          alert_plan.cc
          alerter.cc
          alerts_part.cc
          http_post.cc
          notification.cc
          senders.cc
  DEPS errsift_changes errsift_notification_proto PkgConfig::libcurl PkgConfig::re2)
