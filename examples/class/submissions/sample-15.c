/* Shortest way through a labyrinth */
#include <string.h>
#include <stdio.h>
#define SIZE 10

char labyrinth[SIZE][SIZE+2];
int far[SIZE][SIZE];
int ys[SIZE*SIZE], xs[SIZE*SIZE], first, last;

/* adds a square to the list */
void add(int y, int x, int n)
{
  if (y<0 || x<0 || y>=SIZE || x>=SIZE) { return; }
  if (labyrinth[y][x]=='#' || far[y][x]>=0) { return; }
  far[y][x]=n;
  ys[last]=y; xs[last]=x; last++;
}

int explore(void)
{
  memset(far, 0xff, sizeof(far));
  first=last=0;
  add(0,1,0);
  for (; first!=last; first++)
  {
    int y=ys[first], x=xs[first], n=far[y][x]+1;
    add(y+1,x,n); add(y-1,x,n);  /* up and down */
    add(y,x+1,n); add(y,x-1,n);  /* sideways */
  }
  return far[SIZE-1][SIZE-2];
}

int next_labyrinth(void)
{
  int y=0;
  while (y<SIZE && scanf("%11s",labyrinth[y])==1) { y++; }
  return y==SIZE;
}

int main(void)
{
  while (next_labyrinth()) { printf("%d\n",explore()); }
  return 0;
}
