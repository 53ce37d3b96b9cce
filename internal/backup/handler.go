package backup

import (
	"io"
	"log/slog"
	"net/http"
	"sync"
	"time"

	"steprank/internal/auth"
)

// Path is where a server offers backups, to a POST with the API key.
const Path = "/backup"

// stallLimit is how long either end waits for the other to go on. A backup as a whole has no deadline.
const stallLimit = 2 * time.Minute

// Source is the data to back up.
type Source interface {
	// WithCheckpoint calls use with a folder that holds every write acknowledged
	// so far, and then deletes the folder. It is not called concurrently.
	WithCheckpoint(use func(dir string) error) error
}

// Identify returns the caller behind a request's Authorization header.
type Identify func(r *http.Request) (auth.Caller, error)

type handler struct {
	source   Source
	identify Identify
	log      *slog.Logger
	// busy allows one backup at a time, as each keeps deleted tables on the disk while it runs.
	busy sync.Mutex
}

// NewHandler serves Path. source is nil on a server without embedded data.
func NewHandler(source Source, identify Identify, log *slog.Logger) http.Handler {
	return &handler{source: source, identify: identify, log: log}
}

func (h *handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	switch caller, err := h.identify(r); {
	case err != nil || !caller.IsAdmin():
		w.Header().Set("WWW-Authenticate", "Bearer")
		http.Error(w, "a backup needs this server's API key", http.StatusUnauthorized)
	case r.Method != http.MethodPost:
		w.Header().Set("Allow", http.MethodPost)
		http.Error(w, "a backup is asked for with POST", http.StatusMethodNotAllowed)
	case h.source == nil:
		http.Error(w, "this server keeps its data in MySQL and MongoDB; back those up with their own tools", http.StatusNotImplemented)
	case !h.busy.TryLock():
		http.Error(w, "another backup is under way; try again when it has ended", http.StatusConflict)
	default:
		defer h.busy.Unlock()
		h.stream(w)
	}
}

func (h *handler) stream(w http.ResponseWriter) {
	begun := false
	err := h.source.WithCheckpoint(func(dir string) error {
		begun = true
		w.Header().Set("Content-Type", "application/gzip")
		w.Header().Set("Cache-Control", "no-store")
		return pack(patientWriter{w, http.NewResponseController(w)}, dir)
	})
	if err == nil {
		h.log.Info("sent a backup")
		return
	}
	h.log.Error("a backup failed", "error", err)
	if begun {
		// Returning would end the response as if it were whole.
		panic(http.ErrAbortHandler)
	}
	http.Error(w, "the server could not make a checkpoint; its log says why", http.StatusInternalServerError)
}

// patientWriter replaces the server's deadline for a whole response with one for each write.
type patientWriter struct {
	out     io.Writer
	control *http.ResponseController
}

func (w patientWriter) Write(p []byte) (int, error) {
	if err := w.control.SetWriteDeadline(time.Now().Add(stallLimit)); err != nil {
		return 0, err
	}
	return w.out.Write(p)
}
