add_test(NAME editors COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/run" $<TARGET_FILE:fabula> "${CMAKE_CURRENT_BINARY_DIR}/vscode")
add_test(NAME neovim COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/neovim" $<TARGET_FILE:fabula>)
