fabula_layer(commands USES fabula_console fabula_machine PRIVATE
  fabula_analysis
  fabula_dap
  fabula_debugger
  fabula_driver
  fabula_format
  fabula_lsp
  fabula_import
  fabula_play
  fabula_profile
  fabula_report
  fabula_save
  fabula_serve
  fabula_terminal
  fabula_web
)
