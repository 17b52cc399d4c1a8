local open, floor = {}, math.floor
local function push(cell, cost)
  local at = #open + 1
  while at > 1 do
    local parent = floor(at / 2)
    if open[parent].cost <= cost then break end
    open[at], at = open[parent], parent
  end
  open[at] = { cell = cell, cost = cost }
end
local function pop()
  local size, at = #open - 1, 1
  local first, last = open[1], open[size + 1]
  while at * 2 <= size do
    local child = at * 2
    if child < size and open[child + 1].cost < open[child].cost then child = child + 1 end
    if open[child].cost >= last.cost then break end
    open[at], at = open[child], child
  end
  open[at] = last
  open[size + 1] = nil
  return first
end
local function beside(cell, way)
  if way == 1 then cell = cell + 9900
  elseif way == 2 then cell = cell + 1
  elseif way == 3 then cell = cell + 100
  else cell = cell + 9999 end
  return cell % 10000
end
local function cross(from)
  local best = {}
  for cell = 1, 10000 do best[cell] = 0 end
  push(from, 1)
  while #open > 0 do
    local here = pop()
    if best[here.cell + 1] == 0 then
      best[here.cell + 1] = here.cost
      for way = 1, 4 do
        local there = beside(here.cell, way)
        if best[there + 1] == 0 then push(there, here.cost + 1 + there * there % 7) end
      end
    end
  end
  return best[5051]
end
local total = 0
for from = 1, 25 do total = total + cross(from * 13) end
print(total)
