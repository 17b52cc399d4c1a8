local seed, root, oldest, newest = 13

local function roll(sides)
  seed = seed * 48271 % 2147483647
  return seed % sides
end

local function size_of(top)
  if not top then return 0 end
  return top.size
end

local function counted(top)
  top.size = 1 + size_of(top.lower) + size_of(top.higher)
  return top
end

local function merged(low, high)
  if not low then return high end
  if not high then return low end
  if low.luck > high.luck then
    low.higher = merged(low.higher, high)
    return counted(low)
  end
  high.lower = merged(low, high.lower)
  return counted(high)
end

local function joined(top, entrant)
  if not top then return entrant end
  local child
  if entrant.rating < top.rating then
    child = joined(top.lower, entrant)
    top.lower = child
    if child.luck <= top.luck then return counted(top) end
    top.lower = child.higher
    child.higher = counted(top)
  else
    child = joined(top.higher, entrant)
    top.higher = child
    if child.luck <= top.luck then return counted(top) end
    top.higher = child.lower
    child.lower = counted(top)
  end
  return counted(child)
end

local function without(top, leaver)
  if top == leaver then return merged(top.lower, top.higher) end
  if leaver.rating < top.rating then
    top.lower = without(top.lower, leaver)
  else
    top.higher = without(top.higher, leaver)
  end
  return counted(top)
end

local function rank_of(rating)
  local at, rank = root, 0
  while at do
    if rating < at.rating then
      rank = rank + 1 + size_of(at.higher)
      at = at.lower
    else
      at = at.higher
    end
  end
  return rank
end

local function enter(number)
  local rating = roll(3000) * 1000000 + number
  local entrant = {rating = rating, luck = roll(1000000), size = 1, lower = false, higher = false, next = false}
  root = joined(root, entrant)
  if newest then newest.next = entrant else oldest = entrant end
  newest = entrant
end

local total = 0
for number = 1, 200000 do
  enter(number)
  if size_of(root) > 2000 then
    local leaver = oldest
    total = total + rank_of(leaver.rating)
    oldest = leaver.next
    root = without(root, leaver)
  end
end
print(total)
