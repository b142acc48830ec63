add_library(weft_bootstrap STATIC bootstrap.cpp launcher_line.cpp own_launcher.cpp protocol.cpp settings.cpp)
target_link_libraries(weft_bootstrap PUBLIC weft_platform weft_crypto)
