//go:build !linux

package testbed

import "syscall"

func dieWithParent() *syscall.SysProcAttr { return nil }

// Pause skips the test.
func (p *Process) Pause() { p.t.Skip("needs Linux to pause a process") }

// Resume does nothing.
func (p *Process) Resume() {}
