local sub, journal = string.sub, ""
local function entry(day)
  if day % 3 == 0 then return "Day " .. day .. ": rain. " end
  return "Day " .. day .. ": fair, " .. day % 17 .. " ships. "
end
local function count(text, letter)
  local found = 0
  for at = 1, #text do if sub(text, at, at) == letter then found = found + 1 end end
  return found
end
local total = 0
for day = 0, 299999 do
  local line = entry(day)
  total = total + count(line, "a")
  journal = journal .. line .. "\n"
  if day % 50 == 49 then total = total + #journal; journal = "" end
end
print(total)
