-- Replaces the boards in one step and announces them, unless newer ones are stored.
-- KEYS: version, summary, and for each board its list and its threshold.
-- ARGV: version, summary, seconds to live, channel, and for each board its threshold, its length and its rows.
if tonumber(redis.call('GET', KEYS[1]) or 0) >= tonumber(ARGV[1]) then
  return 0
end

local life = ARGV[3]
redis.call('SET', KEYS[1], ARGV[1], 'EX', life)
redis.call('SET', KEYS[2], ARGV[2], 'EX', life)

local at = 5
for k = 3, #KEYS, 2 do
  local list, length = KEYS[k], tonumber(ARGV[at + 1])
  redis.call('SET', KEYS[k + 1], ARGV[at], 'EX', life)
  redis.call('DEL', list)
  if length > 0 then
    redis.call('RPUSH', list, unpack(ARGV, at + 2, at + 1 + length))
    redis.call('EXPIRE', list, life)
  end
  at = at + 2 + length
end

redis.call('PUBLISH', ARGV[4], ARGV[1])
return 1
