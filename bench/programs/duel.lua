local seed = 11
local insert, remove, sort, min, max, floor = table.insert, table.remove, table.sort, math.min, math.max, math.floor

local function roll(sides)
  seed = seed * 48271 % 2147483647
  return seed % sides
end

local function strike(_, theirs, power)
  local blocked = min(theirs.shield, power)
  theirs.shield = theirs.shield - blocked
  theirs.life = theirs.life - (power - blocked)
end
local function guard(mine, _, power) mine.shield = mine.shield + floor(power / 2) end
local function mend(mine, _, power) mine.life = min(max(mine.life + floor(power / 3), 0), 60) end
local function study(mine) mine:draw() end

-- Cards that tie are alike, so a sort that isn't stable will do.
local function dearer(a, b) return a.cost > b.cost or (a.cost == b.cost and a.power > b.power) end

local Duellist = {}
Duellist.__index = Duellist

local function new_duellist()
  local effects, spent = {strike, strike, strike, guard, mend, study}, {}
  for i = 1, 24 do
    local cost = 1 + roll(4)
    spent[i] = {cost = cost, power = cost * 3 + i % 3, play = effects[(cost + i % 3 * 2) % 6 + 1]}
  end
  return setmetatable({life = 60, shield = 0, deck = {}, hand = {}, spent = spent}, Duellist)
end

function Duellist:draw()
  local deck = self.deck
  if #deck == 0 then
    local spent = self.spent
    for i = 1, #spent do insert(deck, roll(#deck + 1) + 1, spent[i]) end
    self.spent = {}
  end
  if #deck == 0 then return end
  self.hand[#self.hand + 1] = remove(deck, 1)
end

function Duellist:take_turn(foe)
  local hand = self.hand
  while #hand < 5 do self:draw() end
  sort(hand, dearer)
  local mana, at = 5, 1
  while at <= #hand do
    if hand[at].cost > mana then
      at = at + 1
    else
      local chosen = remove(hand, at)
      self.spent[#self.spent + 1] = chosen
      mana = mana - chosen.cost
      chosen.play(self, foe, chosen.power)
    end
  end
end

local wins, turns = 0, 0
for _ = 1, 10000 do
  local first = new_duellist()
  local second = new_duellist()
  for _ = 1, 50 do
    first:take_turn(second)
    second:take_turn(first)
    turns = turns + 1
    if first.life <= 0 or second.life <= 0 then break end
  end
  if first.life > second.life then wins = wins + 1 end
end
print(wins .. " " .. turns)
