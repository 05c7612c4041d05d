dissent_library(triage dissent-oracles dissent-generators)

# The page's sources become string literals, so that the binary stands alone.
foreach(name Page.mustache Article.mustache Page.css Page.js)
  set(source ${CMAKE_CURRENT_SOURCE_DIR}/report/page/${name})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${source})
  file(READ ${source} text)
  file(CONFIGURE OUTPUT ${CMAKE_CURRENT_BINARY_DIR}/embedded/${name}.inc
    CONTENT [[R"embedded(@text@)embedded"]] @ONLY)
endforeach()
target_include_directories(dissent-triage PRIVATE
  ${CMAKE_CURRENT_BINARY_DIR}/embedded)
