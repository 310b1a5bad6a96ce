// SPDX-License-Identifier: GPL-2.0-only

// Grows and moves stacks, panics, and blocks in goroutines.
package main

import "fmt"

// Its frames outgrow a new goroutine's stack several times.
//
//go:noinline
func deep(n int) int {
	var room [64]int

	room[n%64] = n
	if n == 1 {
		return 1
	}
	return deep(n-1) + room[n%64]
}

//go:noinline
func panics(n int) int {
	if n%2 == 1 {
		panic(n)
	}
	return 1
}

//go:noinline
func recovers(n int) (result int) {
	defer func() {
		if recover() != nil {
			result = 100
		}
	}()
	return panics(n)
}

//go:noinline
func blocks(questions chan int, answers chan int) int {
	questions <- 1
	return <-answers
}

var busy int

func main() {
	questions, answers := make(chan int), make(chan int)
	sum := 0

	go func() {
		for range questions {
			for i := 0; i < 1000000; i++ {
				busy++
			}
			answers <- 7
		}
	}()
	for i := 0; i < 10; i++ {
		sum += recovers(i) + blocks(questions, answers)
	}
	go func() { answers <- deep(100) }()
	fmt.Println(sum, <-answers)
}
