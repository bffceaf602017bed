// Breadth-first search, one distance at a time.
package main

import (
	"bufio"
	"fmt"
	"os"
)

type cell struct{ row, column int }

func fewestSteps(open map[cell]bool) int {
	wave := []cell{{0, 1}}
	for steps := 0; len(wave) > 0; steps++ {
		var next []cell
		for _, at := range wave {
			if at == (cell{9, 8}) {
				return steps
			}
			if open[at] {
				delete(open, at)
				r, c := at.row, at.column
				next = append(next, cell{r - 1, c}, cell{r + 1, c}, cell{r, c - 1}, cell{r, c + 1})
			}
		}
		wave = next
	}
	return -1
}

func main() {
	lines := bufio.NewScanner(os.Stdin)
	open := map[cell]bool{}
	for row := 0; lines.Scan(); row = (row + 1) % 10 {
		for column, mark := range lines.Text() {
			open[cell{row, column}] = mark == '.'
		}
		if row == 9 {
			fmt.Println(fewestSteps(open))
		}
	}
}
