package quota

// fewSupposed covers a few resources along a queue's path, which is all that most views suppose. A map costs far more.
const fewSupposed = 6

// supposedUsage is the usage that a View supposes for some accounts. The zero value is empty.
type supposedUsage struct {
	n        int
	accounts [fewSupposed]*Account
	used     [fewSupposed]Amount
	more     map[*Account]Amount
}

func (s *supposedUsage) get(a *Account) (used Amount, supposed bool) {
	for i, other := range s.accounts[:s.n] {
		if other == a {
			return s.used[i], true
		}
	}
	if s.n == fewSupposed {
		used, supposed = s.more[a]
	}
	return used, supposed
}

func (s *supposedUsage) set(a *Account, used Amount) {
	for i, other := range s.accounts[:s.n] {
		if other == a {
			s.used[i] = used
			return
		}
	}
	switch {
	case s.n < fewSupposed:
		s.accounts[s.n], s.used[s.n] = a, used
		s.n++
	case s.more == nil:
		s.more = map[*Account]Amount{a: used}
	default:
		s.more[a] = used
	}
}

func (s *supposedUsage) reset() {
	if s.n == fewSupposed {
		clear(s.more)
	}
	s.n = 0
}
