//! Runs a profile's checks, the basic ones first.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use crate::exchange::Redactor;
use crate::outcome::Stop;
use crate::profile::Route;
use crate::report::{CheckReport, ProfileReport, Report, RuleReport};
use crate::rule::{Basis, Check, Rule};
use crate::server::Server;
use crate::session::Session;
use crate::site::Site;
use crate::{Error, Plan};

/// How many checks run at a time when each has its own account. In a shared one they take turns,
/// so that none counts another's payments and a provider's rate limit is spared.
const AT_A_TIME: usize = 4;
const EXCHANGES_SHOWN: usize = 6;

/// One check on one route.
struct Job<'a> {
    rule: &'a Rule,
    check: &'a Check,
    route: &'static Route,
    report: OnceLock<CheckReport>,
}

pub fn run(plan: &Plan, server: &Server) -> Result<Report, Error> {
    let mut profiles = Vec::new();
    for profile in &plan.profiles {
        let rules = profile.rules();
        if rules.iter().any(|rule| plan.wants(rule)) {
            profiles.push(run_profile(Site::find(plan, server, profile)?, &rules));
        }
    }
    Ok(Report::new(profiles))
}

fn run_profile(site: Site, rules: &[Rule]) -> ProfileReport {
    let (plan, profile) = (site.plan, site.profile);
    let mut jobs = Vec::new();
    for rule in rules {
        // The basic checks run even for rules that were not asked for, since the others rest on them.
        let is_needed = |check: &&Check| plan.wants(rule) || check.establishes.is_some();
        for check in rule.checks.iter().filter(is_needed) {
            let job = |route| Job { rule, check, route, report: OnceLock::new() };
            jobs.extend(check.routes(profile).into_iter().map(job));
        }
    }
    for stage in [Some(Basis::Runs), Some(Basis::Replays), Some(Basis::Compares), None] {
        let staged = Vec::from_iter(jobs.iter().filter(|job| job.check.establishes == stage));
        let next = AtomicUsize::new(0);
        let work = || {
            while let Some(job) = staged.get(next.fetch_add(1, Ordering::Relaxed)) {
                job.report.get_or_init(|| attempt(&site, job, &jobs));
            }
        };
        let threads = if plan.has_admin_token() { AT_A_TIME } else { 1 };
        std::thread::scope(|scope| (0..threads).for_each(|_| drop(scope.spawn(work))));
    }

    let obstacle =
        unmet(&jobs, profile.main_route(), Basis::Replays).and_then(|job| job.report.get());
    let rule_report = |rule: &Rule| {
        let of_rule = || jobs.iter().filter(|job| job.rule.id == rule.id);
        let is_main = |job: &&Job| rule.checks.first().is_some_and(|c| std::ptr::eq(c, job.check));
        let checks = of_rule().filter_map(|job| job.report.get().cloned()).collect();
        RuleReport::new(rule, checks, of_rule().filter(is_main).count())
    };
    ProfileReport {
        profile: profile.name,
        base_url: site.api.clone(),
        rules: rules.iter().filter(|rule| plan.wants(rule)).map(rule_report).collect(),
        obstacle: obstacle.cloned(),
        notes: site.into_notes(),
    }
}

/// The most basic check of this route, up to `basis`, that did not hold.
fn unmet<'a>(jobs: &'a [Job<'a>], route: &Route, basis: Basis) -> Option<&'a Job<'a>> {
    let has_failed = |job: &&Job| {
        job.route == route
            && job.check.establishes.is_some_and(|established| established <= basis)
            && job.report.get().is_some_and(|report| !report.holds())
    };
    jobs.iter().filter(has_failed).min_by_key(|job| job.check.establishes)
}

fn attempt(site: &Site, job: &Job, jobs: &[Job]) -> CheckReport {
    let words = job.check.name.rsplit(':').next().unwrap_or_default().trim().replace('_', " ");
    let name = match job.check.is_per_route(site.profile) {
        true => format!("{words} (POST {})", job.route.path),
        false => words,
    };
    let session =
        match obstacle(site, job, jobs).map_or_else(|| Session::open(site, job.route), Err) {
            Ok(session) => session,
            Err(stop) => return report(site, name, Err(stop), &Redactor::of([site.plan.secret()])),
        };
    let (outcome, redactor) = ((job.check.claim)(&session), session.redactor());
    let is_shown = !matches!(outcome, Ok(()) | Err(Stop::Untested(_)));
    let mut report = report(site, name, outcome, &redactor);
    if is_shown {
        let log = session.log.borrow();
        let last = log.iter().skip(log.len().saturating_sub(EXCHANGES_SHOWN));
        report.exchanges = last.map(|exchange| redactor.show(exchange)).collect();
    }
    report
}

/// Why a check is not even begun.
fn obstacle(site: &Site, job: &Job, jobs: &[Job]) -> Option<Stop> {
    if job.check.needs_admin && !site.plan.has_admin_token() {
        return Some(Stop::needs("an admin token"));
    }
    let basic = unmet(jobs, job.route, job.check.rests_on?)?;
    let report = basic.report.get()?;
    Some(Stop::Untested(match report.differs() {
        true => format!("rests on {}, which differs", basic.rule.id),
        false => report.reason.clone()?,
    }))
}

fn report(
    site: &Site,
    name: String,
    outcome: Result<(), Stop>,
    redactor: &Redactor,
) -> CheckReport {
    let Err(stop) = outcome else { return CheckReport::held(name) };
    match stop {
        Stop::Differs(what) => CheckReport::differed(name, redactor.line(&what)),
        Stop::Untested(why) => CheckReport::untested(name, redactor.line(&why), false),
        // Another server may simply lack a route, but Umavez has no such excuse.
        Stop::Unprepared(what) => {
            let why = redactor.line(&format!("its set-up failed: {what}"));
            CheckReport::untested(name, why, site.plan.has_admin_token())
        }
        Stop::Broken(what) => CheckReport::untested(name, redactor.line(&what), true),
    }
}
