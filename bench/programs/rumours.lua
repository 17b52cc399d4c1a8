local sounds = {"ka", "lo", "mi", "ru", "sen", "tä", "vo", "wyn"}
local seed = 5

local function roll(sides)
  seed = seed * 48271 % 2147483647
  return seed % sides
end

local function split(text)
  local words, count = {}, 0
  for word in text:gmatch("[^ ]+") do
    count = count + 1
    words[count] = word
  end
  return words
end

local function retell(text)
  local words, follows = split(text), {}
  for i = 3, #words do
    local before = words[i - 2] .. " " .. words[i - 1]
    local list = follows[before]
    if list then list[#list + 1] = words[i] else follows[before] = {words[i]} end
  end
  local told = {words[1], words[2]}
  for i = 3, #words do
    local list = follows[told[i - 2] .. " " .. told[i - 1]]
    if list and roll(10) > 0 then told[i] = list[roll(#list) + 1] else told[i] = words[roll(#words) + 1] end
  end
  return table.concat(told, " ")
end

local words = {}
for i = 1, 10000 do words[i] = sounds[roll(8) + 1] .. sounds[roll(8) + 1] end
local text, mentions = table.concat(words, " "), 0
for _ = 1, 100 do
  text = retell(text)
  local heard = split((text:gsub("wyn", "ka")))
  for i = 1, #heard do
    if heard[i]:sub(1, 2) == "ka" then mentions = mentions + 1 end
  end
end
print(mentions .. " " .. select(2, text:gsub("[^\128-\191]", "")))
