local heard, keen, weary = 0, {}, {}
local targets, texts, lives, head, tail = {}, {}, {}, 1, 1
local function send(target, text, life)
  targets[tail], texts[tail], lives[tail] = target, text, life
  tail = tail % 256 + 1
end
function keen.rumour(self, text, life)
  heard, self.latest = heard + 1, text
  if life > 0 then send(self.friend, text, life - 1) end
  if life % 16 == 0 then self.state = weary end
end
function weary.rumour(self, text, life)
  if text == self.latest then heard = heard + 2 end
  if life > 0 then send(self.friend, text, life - 1) end
  self.state = keen
end
local people = {}
for i = 1, 500 do people[i] = { state = keen, latest = "" } end
for i = 0, 499 do people[i + 1].friend = people[(i * 7 + 3) % 500 + 1] end
for i = 0, 99 do send(people[i + 1], "wolf " .. i % 3, 40000 + i) end
while head ~= tail do
  local target, text, life = targets[head], texts[head], lives[head]
  head = head % 256 + 1
  target.state.rumour(target, text, life)
end
print(heard)
