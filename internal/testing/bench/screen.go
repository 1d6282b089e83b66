package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// screen is a program on a 200x50 terminal, in a tmux server of its own.
type screen struct {
	socket  string
	procDir string
	started time.Time
}

func (b *bench) openScreen(ctx context.Context, env []string, command ...string) (*screen, error) {
	dir, err := os.MkdirTemp(b.dir, "")
	if err != nil {
		return nil, err
	}
	s := &screen{socket: filepath.Join(dir, "tmux"), started: time.Now()}
	newSession := []string{"-f", os.DevNull, "new-session", "-d", "-x", "200", "-y", "50", "-P", "-F", "#{pane_pid}"}
	start := s.tmux(ctx, append(newSession, command...)...)
	ownFolders := []string{"XDG_CONFIG_HOME=" + dir, "XDG_STATE_HOME=" + dir, "XDG_DATA_HOME=" + dir}
	start.Env = slices.Concat(b.plane.Env(), env, ownFolders)
	id, err := start.Output()
	if err != nil {
		return nil, fmt.Errorf("starting tmux: %w", err)
	}
	s.procDir = filepath.Join("/proc", strings.TrimSpace(string(id)))
	return s, nil
}

func (s *screen) tmux(ctx context.Context, args ...string) *exec.Cmd {
	return exec.CommandContext(ctx, "tmux", append([]string{"-u", "-S", s.socket}, args...)...)
}

// close stops the tmux server. It ignores errors, because the server exits by itself when its program does.
func (s *screen) close() { _ = s.tmux(context.Background(), "kill-server").Run() }

// waitFor returns how long after its start the program first showed a pattern.
func (s *screen) waitFor(ctx context.Context, pattern string) (time.Duration, error) {
	const (
		every   = 50 * time.Millisecond
		timeout = 3 * time.Minute
	)
	for wanted := regexp.MustCompile(pattern); ; time.Sleep(every) {
		shown, err := s.tmux(ctx, "capture-pane", "-p").Output()
		switch {
		case wanted.Match(shown):
			return time.Since(s.started), nil
		case err != nil:
			return 0, fmt.Errorf("the program ended before it showed %q: %w", pattern, err)
		case time.Since(s.started) > timeout:
			return 0, fmt.Errorf("the screen does not show %q:\n%s", pattern, shown)
		}
	}
}

// cpuPercent returns the percentage of a core that the program uses during a window.
func (s *screen) cpuPercent(ctx context.Context, window time.Duration) (float64, error) {
	before, err := cpuTime(s.procDir)
	began := time.Now()
	select {
	case <-time.After(window):
	case <-ctx.Done():
	}
	after, laterErr := cpuTime(s.procDir)
	return 100 * float64(after-before) / float64(time.Since(began)), errors.Join(err, laterErr, ctx.Err())
}

// waitUntilIdle waits out the work that follows loading, such as the board's
// first survey. It returns how long it waited.
func (s *screen) waitUntilIdle(ctx context.Context) time.Duration {
	const idlePercent = 5
	began := time.Now()
	timeout := time.Duration(max(1, *nodes/1000)) * 20 * time.Second
	for time.Since(began) < timeout {
		percent, err := s.cpuPercent(ctx, time.Second)
		if percent < idlePercent || err != nil { // the next measurement reports the error
			break
		}
	}
	return time.Since(began)
}

var (
	// User and system time are the 12th and 13th fields after the name in /proc/PID/stat.
	cpuTicks = regexp.MustCompile(`\)(?: \S+){11} (\d+) (\d+)`)
	peakKiB  = regexp.MustCompile(`VmHWM:\s*(\d+)`)
)

func cpuTime(process string) (time.Duration, error) {
	ticks, err := sumOf(filepath.Join(process, "stat"), cpuTicks)
	return time.Duration(ticks) * 10 * time.Millisecond, err
}

func peakMemory(process string) (int64, error) {
	kib, err := sumOf(filepath.Join(process, "status"), peakKiB)
	return kib << 10, err
}

// sumOf adds the numbers that a pattern captures in a file.
func sumOf(path string, pattern *regexp.Regexp) (sum int64, _ error) {
	data, err := os.ReadFile(path)
	match := pattern.FindSubmatch(data)
	if match == nil {
		return 0, errors.Join(fmt.Errorf("%s has no figures", path), err)
	}
	for _, digits := range match[1:] {
		number, _ := strconv.ParseInt(string(digits), 10, 64) // the pattern takes only digits
		sum += number
	}
	return sum, nil
}
