add_library(weft_bootstrap STATIC bootstrap.cpp launcher_line.cpp own_launcher.cpp protocol.cpp settings.cpp)
target_sources(weft_bootstrap PRIVATE deadlock.cpp journal.cpp nodes.cpp pmi.cpp rank_table.cpp testimony.cpp whereabouts.cpp)
target_link_libraries(weft_bootstrap PUBLIC weft_platform weft_crypto)
