local function class(parent)
  local made = {}
  for name, method in pairs(parent or {}) do made[name] = method end
  made.__index = made
  return made
end
local Fighter = class()
function Fighter:blow() return 1 end
function Fighter:suffer(harm)
  self.health = self.health - harm
  if self.health <= 0 then self.health = 100; self.falls = self.falls + 1 end
end
local Archer, Knight, Peasant = class(Fighter), class(Fighter), class(Fighter)
function Archer:blow(turn) return 3 + turn % 5 end
function Knight:blow() if self.health > 50 then return 9 end return 4 end
function Knight:suffer(harm) if harm > self.armour then Fighter.suffer(self, harm - self.armour) end end

local crowd = {}
for _ = 1, 100 do
  for _, kind in ipairs({ Archer, Knight, Peasant }) do
    crowd[#crowd + 1] = setmetatable({ health = 100, falls = 0, armour = 2 }, kind)
  end
end
for turn = 1, 15000 do
  for i = 0, 299 do crowd[(i + turn) % 300 + 1]:suffer(crowd[i + 1]:blow(turn)) end
end
local falls = 0
for _, each in ipairs(crowd) do falls = falls + each.falls end
print(falls)
