// 21 bits of the SplitMix64 hash of a whole number.
static double hash_bits(double counter, int lowest) {
  unchecked {
    ulong bits = (ulong)(long)counter * 0x9E3779B97F4A7C15UL;
    bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9UL;
    bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EBUL;
    return ((bits ^ (bits >> 31)) >> lowest) & 0x1FFFFF;
  }
}
