fabula_layer(commands USES fabula_console PRIVATE
  fabula_analysis
  fabula_dap
  fabula_debugger
  fabula_driver
  fabula_machine
  fabula_play
  fabula_report
  fabula_save
  fabula_serve
  fabula_terminal
)
