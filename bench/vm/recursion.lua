local moves = 0
local function coin(kind) return kind * kind + 1 end
local function ways(sum, kind)
  if sum == 0 then return 1 end
  if sum < 0 or kind < 0 then return 0 end
  return ways(sum, kind - 1) + ways(sum - coin(kind), kind)
end
local function tower(discs, source, spare, target)
  if discs > 1 then tower(discs - 1, source, target, spare) end
  moves = moves + target - source + 3
  if discs > 1 then tower(discs - 1, spare, source, target) end
end
tower(22, 0, 1, 2)
print(ways(230, 6) + moves)
