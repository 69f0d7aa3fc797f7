package server

import (
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"errors"
	"net/http"
	"strconv"
	"strings"
	"time"

	"sotto/internal/config"
	"sotto/internal/pipeline"
	"sotto/internal/pipeline/target"
	"sotto/internal/render"
	"sotto/models"
	"sotto/review"
)

const (
	maxRequest = 20 << 20
	// maxComment suits the forges that a caller may post to.
	maxComment = 65536
)

// A reviewed is the answer to POST /review.
type reviewed struct {
	Comments []comment     `json:"comments"`
	Summary  string        `json:"summary"`
	Report   models.Report `json:"report"`
}

type comment struct {
	FilePath   string `json:"filePath"`
	LineNumber int    `json:"lineNumber"`
	Severity   string `json:"severity"`
	Category   string `json:"category"`
	Body       string `json:"body"`
}

// bears reports whether a request has a bearer key, which must not be empty.
func bears(r *http.Request, key string) bool {
	scheme, given, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	a, b := sha256.Sum256([]byte(strings.TrimSpace(given))), sha256.Sum256([]byte(key))
	return subtle.ConstantTimeCompare(a[:], b[:]) == 1 && key != "" && strings.EqualFold(scheme, "Bearer")
}

// review reviews the files in a request, and posts nothing.
func (s *Server) review(w http.ResponseWriter, r *http.Request) {
	report, refused := s.reportOn(w, r)
	// The time for writing was counted from the request's start.
	_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(writeTimeout))
	if refused != nil {
		s.Metrics.Requests.WithLabelValues(strconv.Itoa(refused.code)).Inc()
		refused.send(w)
		return
	}
	answer := reviewed{Comments: []comment{}, Summary: report.Summary, Report: report}
	for _, f := range report.Findings {
		answer.Comments = append(answer.Comments, comment{
			f.Path, f.StartLine, strings.ToUpper(string(f.Severity)), f.Category, render.Comment{Finding: f}.Body(maxComment),
		})
	}
	s.Metrics.Requests.WithLabelValues(strconv.Itoa(http.StatusOK)).Inc()
	s.Log.Info("reviewed for a caller", "verdict", report.Verdict, "complete", report.Complete, "findings",
		len(report.Findings), "seconds", report.Usage.WallSeconds)
	send(w, http.StatusOK, answer)
}

func (s *Server) reportOn(w http.ResponseWriter, r *http.Request) (report models.Report, refused *refusal) {
	if !bears(r, s.Settings.APIKey) {
		w.Header().Set("WWW-Authenticate", "Bearer")
		return report, &refusal{
			http.StatusUnauthorized,
			`send "Authorization: Bearer" with the server's SOTTO_API_KEY; without that setting this route is off`,
		}
	}
	select {
	case s.callers <- struct{}{}:
		defer func() { <-s.callers }()
	default:
		w.Header().Set("Retry-After", "10")
		return report, &refusal{http.StatusTooManyRequests, "the model is serving all the callers that it can"}
	}
	body, refused := readBody(w, r, maxRequest)
	if refused != nil {
		return report, refused
	}
	change, author, err := parseRequest(body)
	if err != nil {
		return report, &refusal{http.StatusBadRequest, err.Error()}
	}
	_ = http.NewResponseController(w).SetWriteDeadline(time.Time{})
	ctx, cancel := context.WithTimeout(r.Context(), s.Settings.ReviewTimeout)
	defer cancel()
	if report, err = s.reviewChange(ctx, change, config.Subject{Author: author}); err != nil {
		if !errors.Is(err, context.Canceled) {
			s.Log.Warn("could not review for a caller", "error", err)
		}
		return report, &refusal{http.StatusServiceUnavailable, err.Error()}
	}
	return report, nil
}

func (s *Server) reviewChange(
	ctx context.Context, change models.Change, subject config.Subject,
) (models.Report, error) {
	session, err := s.Models.Open(ctx, subject)
	if err != nil {
		return models.Report{}, err
	}
	t := &target.Target{Input: review.Input{Change: change}, Subject: subject}
	if err := t.Configure(ctx, s.Settings); err != nil {
		return models.Report{}, err
	}
	result, err := pipeline.Run(ctx, pipeline.Request{Settings: s.Settings, Target: t, Reviewer: session.Reviewer})
	s.Metrics.Reviewed(result.Report.Usage)
	return result.Report, err
}
