local function longestRow(count)
  local open, row, longest = {}, 0, 0
  for at = 1, count do open[at] = false end
  for pupil = 2, 40 do
    for at = pupil + 1, count, pupil do open[at] = not open[at] end
  end
  for at = 1, count do
    if open[at] then row = row + 1; if row > longest then longest = row end else row = 0 end
  end
  return longest
end
local total = 0
for day = 1, 500 do total = total + longestRow(10000 + day) end
print(total)
