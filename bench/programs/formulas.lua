local names = {"strength", "agility", "luck", "level", "armour"}
local seed, stats, source, at = 7, {}, "", 1
local byte, sub = string.byte, string.sub

local function roll(sides)
  seed = seed * 48271 % 2147483647
  return seed % sides
end

local function invent(depth)
  if depth == 0 then
    if roll(2) == 0 then return names[roll(5) + 1] end
    return tostring(roll(100))
  end
  local left = invent(depth - 1)
  local right = invent(roll(depth))
  local form = roll(3)
  if form == 0 then return left .. " + " .. right end
  if form == 1 then return left .. " * " .. right end
  return "(" .. left .. " + " .. right .. ")"
end

local function class(value)
  local methods = {value = value}
  methods.__index = methods
  return methods
end
local Literal = class(function(self) return self.amount end)
local Stat = class(function(self) return stats[self.key] end)
local Plus = class(function(self) return (self.left:value() + self.right:value()) % 10007 end)
local Times = class(function(self) return self.left:value() * self.right:value() % 10007 end)

local function peek()
  while byte(source, at) == 32 do at = at + 1 end
  return byte(source, at)
end

local parse_sum

local function parse_atom()
  local first = peek()
  local start = at
  if first == 40 then
    at = at + 1
    local inner = parse_sum()
    at = at + 1
    return inner
  elseif first <= 57 then
    local digits = 0
    while first and first >= 48 and first <= 57 do
      digits = digits * 10 + first - 48
      at = at + 1
      first = byte(source, at)
    end
    return setmetatable({amount = digits}, Literal)
  end
  while at <= #source and byte(source, at) >= 97 do at = at + 1 end
  return setmetatable({key = sub(source, start, at - 1)}, Stat)
end

local function parse_product()
  local tree = parse_atom()
  while peek() == 42 do
    at = at + 1
    tree = setmetatable({left = tree, right = parse_atom()}, Times)
  end
  return tree
end

function parse_sum()
  local tree = parse_product()
  while peek() == 43 do
    at = at + 1
    tree = setmetatable({left = tree, right = parse_product()}, Plus)
  end
  return tree
end

local total = 0
for _ = 1, 6000 do
  source, at = invent(7), 1
  local tree = parse_sum()
  for _ = 1, 10 do
    for i = 1, #names do stats[names[i]] = roll(20) end
    total = total + tree:value()
  end
end
print(total)
