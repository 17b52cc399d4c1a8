-- Neovim as a real client of `fabula lsp`, set up by the manual's own lines.
-- usage, in an empty folder: MANUAL=docs/editors.md nvim --headless --clean -c "luafile neovim.lua"

local function expect(what, holds)
  assert(vim.wait(120000, holds, 10), "never came: " .. what)
end

local function text(buffer)
  return table.concat(vim.api.nvim_buf_get_lines(buffer, 0, -1, true), "\n")
end

local function keys(typed)
  vim.api.nvim_feedkeys(vim.api.nvim_replace_termcodes(typed, true, false, true), "tx", false)
end

local function main()
  local setups = {}
  for code in table.concat(vim.fn.readfile(vim.env.MANUAL), "\n"):gmatch("```lua\n(.-)```") do
    table.insert(setups, code)
  end
  assert(loadstring(setups[vim.fn.has("nvim-0.11") == 1 and 1 or 2]))()

  vim.fn.writefile({ "{}" }, "fabula.json")
  vim.fn.writefile({ "action Rung { print coins; }" }, "till.carl")
  vim.fn.writefile({ "var coins = 3", 'log("😀" + coin)', 'fireEvent( "Rung" )' }, "inn.adv")
  vim.cmd("edit inn.adv")
  local inn = vim.api.nvim_get_current_buf()

  expect("an error after a wide character", function()
    local first = vim.diagnostic.get(inn)[1]
    return first and first.lnum == 1 and first.col == #'log("😀" + ' and first.code == "unknown-name"
  end)

  keys("2G$")
  vim.ui.select = function(actions, _, choose)
    choose(actions[1], 1)
  end
  vim.lsp.buf.code_action()
  expect("the quick fix", function()
    return text(inn):find('"😀" + coins)', 1, true) and #vim.diagnostic.get(inn) == 0
  end)

  keys("Golog(coi<Esc>")
  local place = { textDocument = { uri = vim.uri_from_bufnr(inn) }, position = { line = 3, character = 7 } }
  local _, offer = next(vim.lsp.buf_request_sync(inn, "textDocument/completion", place, 120000))
  assert(offer.result.items[1].label == "coins", vim.inspect(offer))
  keys("dd")

  local format = vim.lsp.buf.format or vim.lsp.buf.formatting
  format({ async = true })
  expect("formatting", function()
    return text(inn):find('fireEvent("Rung")', 1, true)
  end)

  keys("3GfR")
  vim.lsp.buf.definition()
  expect("the jump to CARL's action", function()
    return vim.fn.expand("%:t") == "till.carl"
  end)

  keys("$B")
  expect("the client in that file too", function()
    return next((vim.lsp.get_clients or vim.lsp.buf_get_clients)(vim.lsp.get_clients and { bufnr = 0 } or 0))
  end)
  vim.lsp.buf.rename("gold")
  expect("the rename", function()
    return text(inn):find("^var gold") and text(0):find("print gold")
  end)
  vim.cmd("silent wall")
  assert(vim.fn.readfile("fabula.json")[1] == '{"renames": {"coins": "gold"}}')
  local played = vim.fn.system("fabula run . --quiet", "\n")
  assert(played == "😀3\n3\n", played)
end

local passed, why = pcall(main)
if not passed then
  io.stderr:write(why .. "\n")
end
vim.cmd(passed and "qall!" or "cquit")
