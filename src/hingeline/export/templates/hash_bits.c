// 21 bits of the SplitMix64 hash of a whole number.
static double hash_bits(double counter, int lowest) {
  unsigned long long bits = (unsigned long long)(long long)counter * 0x9E3779B97F4A7C15ULL;
  bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9ULL;
  bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EBULL;
  return (double)(((bits ^ (bits >> 31)) >> lowest) & 0x1FFFFF);
}
