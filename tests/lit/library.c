// RUN: dissent check --json %s | FileCheck %s --check-prefix=VERDICT
// RUN: exits 3 dissent run %s > %t.ours
// RUN: clang -w %s -lm -o %t.exe && exits 3 %t.exe > %t.theirs
// RUN: diff %t.ours %t.theirs
// VERDICT: "engines":{"interpreter":"agree","jit":"agree","native":"agree"}

#include <math.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct Big {
  long Values[5];
  unsigned Bits : 3;
};

static struct Big doubled(struct Big In) {
  for (int I = 0; I < 5; ++I)
    In.Values[I] *= 2;
  return In;
}

static double mixed(int Count, ...) {
  va_list List;
  va_start(List, Count);
  double Sum = va_arg(List, struct Big).Values[4] + va_arg(List, long double);
  while (Count--)
    Sum += va_arg(List, int);
  va_end(List);
  return Sum;
}

static void say(const char *Format, ...) {
  va_list List;
  va_start(List, Format);
  vprintf(Format, List);
  va_end(List);
}

int main(int Count, char **Words) {
  struct Big (*volatile Call)(struct Big) = doubled;
  struct Big Twice = Call((struct Big){{1, 2, 3, 4, 5}, 6});
  say("%g %u\n", mixed(2, Twice, 0.5L, 7, 8), Twice.Bits);

  char *Text = strcpy(malloc(4), "abc");
  Text = strcat(realloc(Text, 16), "def");
  char Small[4];
  printf("%d %s %zu %d\n", snprintf(Small, 4, "%s", Text), Small, strlen(Text),
         strcmp(Text, "abd") < 0);
  printf("%-5.2s|%+05d|%#x|%c|%Lf\n", strchr(Text, 'c'), 42, 255, 'z', 1.25L);
  free(Text);

  int Row[Count + 3];
  *(int *)((uintptr_t)Row + sizeof(int)) = 9;
  atomic_int Shared = 1;
  atomic_fetch_add(&Shared, Row[1]);
  static void *const Labels[] = {&&Even, &&Odd};
  goto *Labels[Shared & 1];
Odd:
  abort();
Even:
  printf("%.17g %g %d\n", sqrt(Count + 1.0), fmod(7.5, Count + 1), (int)(&Row[3] - Row));
  exit(3);
}
