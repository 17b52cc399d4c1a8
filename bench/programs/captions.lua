local pieces = { "Well, ", "the ferry ", "[b]never[/b] ", "sails ", "[pause=30]", "before dawn. ",
                 "Ask [ink=2]Orla[/ink] ", "if you \\[must\\]. ", "\n", "It costs 12 crowns, " }
local sub, byte, width, seed = string.sub, string.byte, 38, 19
local at, column, rows, pauses, depth, longest, script, ahead = 0, 0, 0, 0, 0, ""

local function roll(sides)
  seed = seed * 48271 % 2147483647
  return seed % sides
end

local function advance()
  at = at + 1
  ahead = sub(script, at, at)
end

local function accept(wanted)
  if ahead ~= wanted then return false end
  advance()
  return true
end

local function ends_word() return ahead == " " or ahead == "[" or ahead == "\n" or ahead == "" end

local function scan_tag()
  local closes = accept("/")
  local start = at
  while ahead >= "a" do advance() end
  local tag, amount = sub(script, start, at - 1), 0
  if accept("=") then
    while ahead ~= "]" do
      amount = amount * 10 + byte(ahead) - 48
      advance()
    end
  end
  advance()
  if tag == "pause" then pauses = pauses + amount
  elseif closes then depth = depth - 1
  else depth = depth + 1 end
end

local function scan_word()
  local word = ""
  while not ends_word() do
    accept("\\")
    word = word .. ahead
    advance()
  end
  if #word > #longest then longest = word end
  if column + #word > width then rows, column = rows + 1, 0 end
  column = column + #word
end

local parts = {}
for i = 1, 3000 do parts[i] = pieces[roll(10) + 1] end
script = table.concat(parts)
for _ = 1, 100 do
  at = 0
  advance()
  while ahead ~= "" do
    if accept(" ") then column = column + 1
    elseif accept("[") then scan_tag()
    elseif accept("\n") then rows, column = rows + 1, 0
    else scan_word() end
  end
end
print(rows .. " " .. pauses .. " " .. depth .. " " .. longest)
