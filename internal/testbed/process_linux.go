package testbed

import "syscall"

// A test that panics or times out runs no clean-up.
func dieWithParent() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
}

// Pause freezes the program with its sockets and locks held.
func (p *Process) Pause() {
	p.t.Helper()
	Must(p.t, p.cmd.Process.Signal(syscall.SIGSTOP))
}

// Resume wakes a paused program.
func (p *Process) Resume() {
	p.t.Helper()
	Must(p.t, p.cmd.Process.Signal(syscall.SIGCONT))
}
