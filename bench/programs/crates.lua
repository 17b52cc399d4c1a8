local plan = {"#########", "#   #   #", "# $   $ #", "#  .#.  #", "# $ @ # #", "#  .    #", "#########"}
local width, walls, goals = 9, {}, {}
local unpack = table.unpack or unpack

local function key_of(keeper, crates)
  for i = 1, #crates do keeper = keeper * 64 + crates[i] end
  return keeper
end

local function is_solved(crates)
  for i = 1, #crates do
    if not goals[crates[i]] then return false end
  end
  return true
end

local function index_of(list, value)
  for i = 1, #list do
    if list[i] == value then return i end
  end
end

local function solve(start)
  local seen, count = {[key_of(start.keeper, start.crates)] = true}, 1
  local queue, head, shortest, steps = {start}, 1, -1, {-1, 1, -width, width}
  while head <= count do
    local now = queue[head]
    queue[head], head = false, head + 1
    if shortest < 0 and is_solved(now.crates) then shortest = now.moves end
    for i = 1, 4 do
      local step = steps[i]
      local to, crates = now.keeper + step, now.crates
      local free = not walls[to]
      local pushed = free and index_of(crates, to)
      if pushed then
        free = not walls[to + step] and not index_of(crates, to + step)
        if free then
          crates = {unpack(crates)}
          crates[pushed] = to + step
          table.sort(crates)
        end
      end
      local key = free and key_of(to, crates)
      if key and not seen[key] then
        seen[key], count = true, count + 1
        queue[count] = {keeper = to, crates = crates, moves = now.moves + 1}
      end
    end
  end
  return shortest .. " " .. count
end

local start, at = {crates = {}, moves = 0}, 0
for tile in table.concat(plan):gmatch(".") do
  if tile == "@" then start.keeper = at end
  if tile == "$" then start.crates[#start.crates + 1] = at end
  walls[at], goals[at], at = tile == "#", tile == ".", at + 1
end
for _ = 1, 2 do print(solve(start)) end
