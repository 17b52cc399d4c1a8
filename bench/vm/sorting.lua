local seed = 7
local function draw() seed = seed * 16807 % 2147483647; return seed end
local function sort(items, first, last)
  local sum = first + last
  local pivot, i, j = items[(sum - sum % 2) / 2], first, last
  while i <= j do
    while items[i] < pivot do i = i + 1 end
    while items[j] > pivot do j = j - 1 end
    if i <= j then items[i], items[j] = items[j], items[i]; i = i + 1; j = j - 1 end
  end
  if first < j then sort(items, first, j) end
  if i < last then sort(items, i, last) end
end
local total = 0
for pass = 1, 40 do
  local items = {}
  for i = 1, 20000 do items[i] = draw() % 100000 end
  sort(items, 1, 20000)
  total = total + items[pass * 400 + 1]
end
print(total)
