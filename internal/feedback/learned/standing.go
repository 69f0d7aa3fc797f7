package learned

// Standing words what a lesson does, given what InForce says of it.
func (l Lesson) Standing(inForce bool) string {
	switch {
	case l.Accepted:
		return "accepted"
	case inForce:
		return "in force"
	case !l.CanHide():
		return "never in force"
	}
	return "not in force"
}
