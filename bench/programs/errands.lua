local seed, stores, done, rests, villagers, spare = 17, { 0, 0, 0, 0, 0, 0 }, 0, 0

local function roll(sides)
  seed = seed * 48271 % 2147483647
  return seed % sides
end

local function new_errand(goods, place)
  local errand = spare
  if errand then spare = errand.next else errand = { next = false, goods = 0, place = 0, urgent = false } end
  errand.next, errand.goods, errand.place, errand.urgent = false, goods, place, stores[goods] == 0
  return errand
end

local function class(methods)
  methods.__index = methods
  return function(fields) return setmetatable(fields, methods) end
end

local villager = class({
  is_tired = function(self) return self.asleep or (self.weariness > 40 and not self.laden) end,
  load = function(self)
    local count, at = 0, self.errands
    while at do count, at = count + 1, at.next end
    return count
  end,
  take = function(self, given)
    if not self.errands or given.urgent then
      given.next, self.errands = self.errands, given
      return
    end
    local last = self.errands
    while last.next do last = last.next end
    last.next = given
  end,
})

local sequence = class({ tick = function(self, who) return self[1]:tick(who) and self[2]:tick(who) end })
local fallback = class({ tick = function(self, who) return self[1]:tick(who) or self[2]:tick(who) end })

local rest = class({
  tick = function(_, who)
    if not who:is_tired() then return false end
    who.weariness = who.weariness - 8
    who.asleep = who.weariness > 0
    rests = rests + 1
    return true
  end,
})

local walk = class({
  tick = function(_, who)
    local goal = who.errands
    if not goal then return false end
    if who.place == goal.place then return true end
    if who.place < goal.place then who.place = who.place + 1 else who.place = who.place - 1 end
    who.weariness = who.weariness + 1
    who.laden = true
    return false
  end,
})

local deliver = class({
  tick = function(_, who)
    local finished = who.errands
    who.errands = finished.next
    who.laden = false
    stores[finished.goods] = (stores[finished.goods] + 1) % 5
    finished.next, spare = spare or false, finished
    done = done + 1
    return true
  end,
})

local ask = class({
  tick = function(_, who)
    local other = who.neighbour
    if not other or other.asleep or other:load() > 5 then other = who end
    if other:load() > 7 then return false end
    other:take(new_errand(roll(6) + 1, roll(9)))
    return true
  end,
})

local mind = fallback({ rest({}), fallback({ sequence({ walk({}), deliver({}) }), ask({}) }) })
for _ = 1, 40 do
  villagers = villager({ place = 0, weariness = 0, asleep = false, laden = false, errands = false,
                         neighbour = villagers or false })
end
for _ = 1, 15000 do
  local each = villagers
  while each do
    mind:tick(each)
    each = each.neighbour
  end
end
print(done .. " " .. rests)
