# Writes the bytes of the file FROM to TO, as the elements of a C++ array.
file(READ ${FROM} digits HEX)
string(REGEX REPLACE "(..)" "0x\\1," elements ${digits})
file(WRITE ${TO} ${elements})
