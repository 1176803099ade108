errsift_test(alerts SOURCES alerts_test.cc DEPS errsift_alerts)
