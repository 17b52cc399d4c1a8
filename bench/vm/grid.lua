local heat, later = {}, {}
local function spread(size)
  for y = 1, size - 2 do
    local above, row, below, out = heat[y], heat[y + 1], heat[y + 2], later[y + 1]
    for x = 1, size - 2 do out[x + 1] = (above[x + 1] + below[x + 1] + row[x] + row[x + 2] + x * y) % 1009 end
  end
  for y = 2, size - 1 do
    local row, from = heat[y], later[y]
    for x = 2, size - 1 do row[x] = from[x] end
  end
end
for y = 1, 100 do
  heat[y], later[y] = {}, {}
  for x = 1, 100 do heat[y][x], later[y][x] = 0, 0 end
end
for _ = 1, 600 do spread(100) end
local total = 0
for _, row in ipairs(heat) do for _, cell in ipairs(row) do total = total + cell end end
print(total)
