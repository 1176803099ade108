# All that the client library needs.
set(logs errsift/v1/common.proto errsift/v1/logs.proto)
errsift_protos(logs_proto PROTOS ${logs})
if(NOT ERRSIFT_PROGRAMS)
  return()
endif()

file(GLOB api CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" errsift/v1/*.proto)
list(REMOVE_ITEM api ${logs})
errsift_protos(api_proto PROTOS ${api} DEPS errsift_logs_proto)

file(GLOB store CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" errsift/store/v1/*.proto)
errsift_protos(store_proto PROTOS ${store})
