//! Any program: the request on its standard input, the answer on its standard output.

use crate::config::Settings;
use crate::environment;
use crate::models::child::Scratch;
use crate::models::{Answer, Failure, Model, Question};

pub struct Program {
    program: std::path::PathBuf,
    argv: Vec<String>,
    variables: Vec<(String, String)>,
}

impl Program {
    pub fn new(settings: &Settings, variables: Vec<(String, String)>) -> Result<Self, String> {
        let argv = settings.model_command.0.clone();
        let name = argv.first().ok_or("model.command is not set")?;
        let program = environment::find_program(name).ok_or(format!(
            "model.command names {name}, which is neither on the PATH nor the absolute path of a program"
        ))?;
        Ok(Self { program, argv, variables })
    }
}

impl Model for Program {
    fn ask(&self, question: &Question) -> Result<Answer, Failure> {
        let mut command = environment::rebuilt(&self.program);
        command.args(&self.argv[1..]).envs(self.variables.iter().cloned());
        Ok(Answer {
            text: Scratch::new(question.timeout)?.run(&mut command, question.text)?.stdout,
            tokens: None,
        })
    }
}
